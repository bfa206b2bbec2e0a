package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

// Bridge relays a stdio client's messages to a team's endpoint, and the replies
// back. It passes messages through unchanged, so it offers whatever the server does,
// except that it reads the files that a validation names: the server opens no path.
type Bridge struct {
	// URL is the team's endpoint.
	URL    string
	Token  string
	Client *http.Client

	mu  sync.Mutex
	out io.Writer
	// version is what the handshake settled on; newer clients name theirs in each message.
	version string
	cancels map[string]context.CancelFunc
}

type message struct {
	ID     json.RawMessage    `json:"id"`
	Method protocol.MCPMethod `json:"method"`
	Params json.RawMessage    `json:"params"`
}

// params are the few that the bridge itself needs.
type params struct {
	RequestID json.RawMessage `json:"requestId"`
	Meta      struct {
		Version string `json:"io.modelcontextprotocol/protocolVersion"`
	} `json:"_meta"`
}

// Run relays until in ends and every reply is written. A request that cannot be
// delivered gets a JSON-RPC error that says why, and the bridge carries on.
func (b *Bridge) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	b.out, b.cancels = out, map[string]context.CancelFunc{}
	var calls sync.WaitGroup
	defer calls.Wait()

	return eachLine(in, func(line []byte) {
		var sent message
		if err := json.Unmarshal(line, &sent); err != nil {
			b.fail(json.RawMessage("null"), protocol.PARSE_ERROR, "send one JSON-RPC object on each line")
			return
		}
		var known params
		_ = json.Unmarshal(sent.Params, &known) // the server judges the parameters
		switch {
		case sent.Method == protocol.MethodNotificationCancelled:
			b.cancel(known.RequestID)
		case sent.ID == nil || sent.Method == "":
			// A stateless server has no use for other notifications, and asks nothing of its clients.
		default:
			ctx := b.track(ctx, sent.ID)
			calls.Go(func() {
				defer b.cancel(sent.ID)
				if line, err := withFiles(line, sent); err != nil {
					b.refuseCall(sent.ID, err)
				} else if err := b.relay(ctx, line, sent, known); err != nil && ctx.Err() == nil {
					b.fail(sent.ID, protocol.INTERNAL_ERROR, err.Error())
				}
			})
		}
	})
}

func (b *Bridge) relay(ctx context.Context, line []byte, sent message, known params) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.URL, bytes.NewReader(line))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+b.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	b.mu.Lock()
	version := cmp.Or(known.Meta.Version, b.version)
	b.mu.Unlock()
	if version != "" && sent.Method != protocol.MethodInitialize {
		request.Header.Set(protocol.HeaderProtocolVersion, version)
	}
	for name, value := range protocol.StandardHeaders(version, sent.Method, sent.Params) {
		request.Header.Set(name, value)
	}

	response, err := b.Client.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach Ballast: %w", err)
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return b.relayStream(response.Body)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("the reply from Ballast was cut short: %w", err)
	}
	if !b.deliver(body) {
		var refusal failure
		_ = json.Unmarshal(body, &refusal) // a proxy's page has no reason to give
		return fmt.Errorf("%s answered %s: %s", b.URL, response.Status, cmp.Or(refusal.Error, "it is not a Ballast endpoint, or it is down"))
	}
	return nil
}

// relayStream passes on progress as it comes. The server puts each message on one data line.
func (b *Bridge) relayStream(stream io.Reader) error {
	answered := false
	err := eachLine(stream, func(line []byte) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			answered = b.deliver(data) || answered
		}
	})
	if !answered {
		return errors.Join(errors.New("the reply from Ballast was cut short"), err)
	}
	return nil
}

// deliver writes a JSON-RPC message to the client, and reports whether it answered a request.
func (b *Bridge) deliver(document []byte) (answered bool) {
	var reply struct {
		JSONRPC string `json:"jsonrpc"`
		Method  string `json:"method"`
		Result  struct {
			ProtocolVersion string `json:"protocolVersion"`
		} `json:"result"`
	}
	var line bytes.Buffer
	if json.Unmarshal(document, &reply) != nil || reply.JSONRPC == "" || json.Compact(&line, document) != nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.version = cmp.Or(reply.Result.ProtocolVersion, b.version)
	_, _ = b.out.Write(append(line.Bytes(), '\n')) // a client that has gone also closes our input
	return reply.Method == ""
}

func (b *Bridge) fail(id json.RawMessage, code int, reason string) {
	quoted, _ := json.Marshal(reason) // a string always encodes
	b.deliver(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quoted))
}

func (b *Bridge) track(ctx context.Context, id json.RawMessage) context.Context {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, b.cancels[string(id)] = context.WithCancel(ctx)
	return ctx
}

// cancel drops the request's connection, which is how a stateless server learns to stop.
func (b *Bridge) cancel(id json.RawMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel, ok := b.cancels[string(id)]; ok {
		cancel()
		delete(b.cancels, string(id))
	}
}

// eachLine visits the lines that are not blank, however long. visit may keep the line.
func eachLine(r io.Reader, visit func([]byte)) error {
	lines := bufio.NewReader(r)
	for {
		line, err := lines.ReadBytes('\n')
		if line = bytes.TrimSpace(line); len(line) > 0 {
			visit(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
