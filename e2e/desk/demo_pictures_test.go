package desk

import (
	"bytes"
	"flag"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

var updatePictures = flag.Bool("pictures", false, "write the README's pictures to docs/images")

func TestTheReadmesPicturesCanBeTaken(t *testing.T) {
	const width, height = 1280, 900
	b, server := e2e.NewTab(t), e2e.Serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, _ := e2e.FollowDemoBanner(t, server)
	b.SignIn(owner)
	e2e.InTab(b, chromedp.EmulateViewport(width, height))
	for _, picture := range []struct{ name, path, scheme, shows string }{
		{"overview", "/overview", "light", "Needs you"},
		{"replay", "/replay", "light", "better off"},
		{"decision", "/decisions/view?id=synthetic-followed", "dark", "Filled on paper"},
	} {
		b.Prefer(picture.scheme)
		b.Open(server.URL + "/t/demo" + picture.path)
		assert.Contains(t, b.Text("//main"), picture.shows)
		if *updatePictures {
			require.NoError(t, os.WriteFile(filepath.Join("..", "..", "docs", "images", picture.name+".png"), squeeze(t, e2e.InTab(b, chromedp.CaptureScreenshot())), 0o600))
		}
	}
}

// squeeze compresses a picture harder than the browser does.
func squeeze(t *testing.T, picture []byte) []byte {
	t.Helper()
	decoded, err := png.Decode(bytes.NewReader(picture))
	require.NoError(t, err)
	var smaller bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&smaller, decoded))
	return smaller.Bytes()
}
