package console

import "github.com/ballast-desk/ballast/domain/op"

// download runs an operation on the request's form and answers with its file.
// If it is refused, the page is shown again with the reason.
func download[In any](operation *op.Operation[In, op.Download], page handler) handler {
	return func(v *visit) error {
		file, err := submit(v, operation)
		if err == nil {
			err = file.Send(v.ctx, v.web.Response())
		}
		if err != nil {
			return v.refuse(err, page)
		}
		return nil
	}
}
