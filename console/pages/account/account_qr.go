package account

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"
)

// quietZone is the margin, in modules, that a QR code needs.
const quietZone = 4

// qrCode is drawn as SVG in the page, since the content security policy admits no data: image.
type qrCode struct {
	side int
	// path has a unit square for each dark module.
	path string
}

func newQRCode(text string) (qrCode, error) {
	code, err := qr.Encode(text, qr.M, qr.Auto)
	if err != nil {
		return qrCode{}, err
	}
	modules := code.Bounds().Dx()
	var path strings.Builder
	for y := range modules {
		for x := range modules {
			if color.GrayModel.Convert(code.At(x, y)) == (color.Gray{}) {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+quietZone, y+quietZone)
			}
		}
	}
	return qrCode{side: modules + 2*quietZone, path: path.String()}, nil
}
