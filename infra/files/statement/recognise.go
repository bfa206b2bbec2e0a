package statement

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// Recognises reports whether any table of the file is in a known format, or has the headings of trades or fills.
func (Reader) Recognises(ctx context.Context, content []byte, options imports.Options) (bool, error) {
	file, err := tabular.Open(ctx, content, options.Encoding)
	if err != nil {
		return false, err
	}
	r := newReading(ctx, file, options)
	return slices.ContainsFunc(file.Tables, func(table *tabular.Table) bool {
		return ctx.Err() == nil && slices.ContainsFunc(formats, func(f format) bool { return f.recognises(r, table) })
	}), ctx.Err()
}
