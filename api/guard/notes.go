package guard

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// attempt is an order that was put to Ballast, kept until the broker has answered its call.
type attempt struct {
	Terms      order.CheckInput
	DecisionID string
	// Replaces is the broker's id of the order that it would take the place of.
	Replaces string
	// Inherits is set if it would take over that order's reservation, and has none of its own.
	Inherits bool
	// Exit is set if it was allowed to close some of a position.
	Exit bool
}

// pending is what the guard chose for an order that has not been allowed yet.
type pending struct {
	Name  string
	Price *op.Decimal
}

// placed is an order that the broker has shown.
type placed struct {
	// Terms and DecisionID are empty unless the guard allowed it.
	Terms      order.CheckInput
	DecisionID string
	// Leg marks an exit that came with another order, whose id is Entry. Stop is its trigger, if it protects the position.
	// An entry has a Stop once that has been moved.
	Leg    bool
	Entry  string
	Symbol string
	Buys   bool
	Stop   *decimal.Decimal

	// Filled, Cost and Fees sum what has been recorded. The part up to Summed came from the order's totals, and the rest from Fills.
	Filled, Cost, Fees, Summed decimal.Decimal
	Fills                      []string
}

// unsent is a report whose fills the server may or may not have. Orders are as they will be once it does.
type unsent struct {
	Orders   map[string]*placed
	Fills    []position.FillInput
	Stops    []position.StopInput
	Releases []string
	// Origins has one for each of Fills, and Changes are what Stops were worked out from. They serve to withdraw a fill.
	Origins []origin
	Changes []stopChange
}

// origin identifies a fill's order, and holds what is needed to restore that order if the fill is withdrawn.
type origin struct {
	OrderID, DecisionID string
	Summed              decimal.Decimal
}

const unsentKey = "unsent"

// notes carry what one run of the hook knows to the next, in a file for each key.
// The first failure is kept in err, and fails the run.
type notes struct {
	folder *os.File
	scope  string
	err    error
}

func (c *Command) stateFolder() string {
	// With no home, as in a bare container, the notes last only as long as the temporary folder.
	configuration, _ := os.UserConfigDir()
	return cmp.Or(c.State, filepath.Join(cmp.Or(configuration, os.TempDir()), "ballast", "guard"))
}

// openNotes waits for an exclusive lock on the notes' folder. The scope keeps different books' notes apart.
func openNotes(path, scope string) (*notes, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return &notes{folder: folder, scope: scope}, nil
}

func (n *notes) close() { _ = n.folder.Close() }

// path hashes the key, since a model or a broker chose it.
func (n *notes) path(key string) string {
	return filepath.Join(n.folder.Name(), digest(n.scope+"\x00"+key)+".json")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// recall gives the zero value if nothing is noted.
func recall[T any](n *notes, key string) (value T) {
	content, err := os.ReadFile(n.path(key))
	if err == nil {
		err = json.Unmarshal(content, &value)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		n.err = cmp.Or(n.err, err)
	}
	return value
}

func note[T any](n *notes, key string, value T) {
	content, err := json.Marshal(value)
	n.err = cmp.Or(n.err, err, replaceFile(n.path(key), content))
}

func (n *notes) forget(key string) { n.err = cmp.Or(n.err, os.RemoveAll(n.path(key))) }

// replaceFile leaves the old content or the new, never a part.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".part", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}

func orderKey(brokersID string) string { return "order " + brokersID }

// callKey finds a call's attempts again. Without an id, identical calls share a key, and any of their attempts will do.
func (k *call) callKey() string {
	return "call " + k.callID + " " + k.tool + k.arguments.Get(`@pretty:{"sortKeys":true}|@ugly`).Raw
}

// usesKey counts the allowed calls that share a reservation, as retries under one client order id do.
func usesKey(decisionID string) string { return "uses " + decisionID }
