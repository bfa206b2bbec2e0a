package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/testenv"
)

func TestTheSourceIsSoundForLinuxAndMacOSWithoutCgo(t *testing.T) {
	testenv.Cross.Require(t)
	for _, system := range []string{"linux", "darwin"} {
		for _, processor := range []string{"amd64", "arm64"} {
			assert.NoError(t, typeCheck(t, checkout, system, processor), "%s/%s", system, processor)
		}
	}
}

func TestTheCheckFindsCodeThatOnlyOneTargetCanBuild(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example\n"), 0o600))
	source := "package main\nimport \"syscall\"\nfunc main() { _ = syscall.SysProcAttr{Pdeathsig: 9}; _ = syscall.Dup2 }\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o600))

	assert.NoError(t, typeCheck(t, dir, "linux", "amd64"))
	assert.ErrorContains(t, typeCheck(t, dir, "linux", "arm64"), "Dup2")
	assert.ErrorContains(t, typeCheck(t, dir, "darwin", "arm64"), "Pdeathsig")
}

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Standard        bool
}

type importer func(path string) *types.Package

func (find importer) Import(path string) (*types.Package, error) { return find(path), nil }

// typeCheck checks the files that a target builds, of a program and all its libraries. That is the part
// of compiling that finds a missing function or constant, for a small part of the time.
func typeCheck(t *testing.T, dir, system, processor string) error {
	list := run(t, dir, []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0"},
		"go", "list", "-race=false", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Standard", ".")
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	positions := token.NewFileSet()
	// A package is listed after those that it imports.
	for packages := json.NewDecoder(strings.NewReader(list)); packages.More(); {
		var p listed
		require.NoError(t, packages.Decode(&p))
		if checked[p.ImportPath] != nil {
			continue
		}
		files := make([]*ast.File, len(p.GoFiles))
		var err error
		for i, name := range p.GoFiles {
			if files[i], err = parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution); err != nil {
				return err
			}
		}
		config := types.Config{
			IgnoreFuncBodies: p.Standard, Sizes: types.SizesFor("gc", processor),
			Importer: importer(func(path string) *types.Package { return checked[cmp.Or(p.ImportMap[path], path)] }),
		}
		if checked[p.ImportPath], err = config.Check(p.ImportPath, positions, files, nil); err != nil {
			return fmt.Errorf("%s: %w", p.ImportPath, err)
		}
	}
	return nil
}
