package web

import "github.com/ballast-desk/ballast/domain/op"

// Download runs an operation on the request's form and answers with its file.
// If it is refused, the page is shown again with the reason.
func Download[In any](operation *op.Operation[In, op.Download], page Handler) Handler {
	return func(v *Visit) error {
		file, err := Submit(v, operation)
		if err == nil {
			err = file.Send(v.Ctx, v.Response())
		}
		if err != nil {
			return v.Refuse(err, page)
		}
		return nil
	}
}
