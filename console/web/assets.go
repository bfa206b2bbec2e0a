package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
)

//go:embed assets
var assetFiles embed.FS

// AssetURLs gives each file an address that holds its content's hash, so a browser may keep it for good.
var AssetURLs = hashAssets()

// styleSheets are all on every page: the two that the others build on, then the rest by name.
var styleSheets = listStyleSheets()

func listStyleSheets() []string {
	sheets := []string{"shell.css", "components.css"}
	for _, name := range slices.Sorted(maps.Keys(AssetURLs)) {
		if path.Ext(name) == ".css" && !slices.Contains(sheets, name) {
			sheets = append(sheets, name)
		}
	}
	return sheets
}

func hashAssets() map[string]string {
	files, _ := fs.Glob(assetFiles, "assets/*") // the pattern is well formed
	urls := make(map[string]string, len(files))
	for _, file := range files {
		content, _ := assetFiles.ReadFile(file) // it was just listed
		hash := sha256.Sum256(content)
		urls[path.Base(file)] = fmt.Sprintf("/assets/%x-%s", hash[:6], path.Base(file))
	}
	return urls
}

func serveAsset(v *Visit) error {
	_, name, _ := strings.Cut(v.echo.Param("name"), "-")
	if AssetURLs[name] != v.Request().URL.Path {
		return PageNotFound(v)
	}
	content, err := assetFiles.ReadFile("assets/" + name)
	if err != nil {
		return err
	}
	v.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	return v.echo.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
}
