package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// answerPrefix starts the name of a question's field, which goes on with its parameter, a dot and its subject.
	answerPrefix = "_answer."
	// sentField has the hash of the file that a refused form was sent with, and the settings that it had then.
	sentField = "_sent"
)

// FoldAnswers moves the questions' fields into the arguments that they answer.
func FoldAnswers(form url.Values) {
	for _, name := range slices.Sorted(maps.Keys(form)) {
		question, isAnswer := strings.CutPrefix(name, answerPrefix)
		if !isAnswer {
			continue
		}
		answer := strings.TrimSpace(form.Get(name))
		parameter, subject, _ := strings.Cut(question, ".")
		switch {
		case answer == "":
		case subject == "":
			form.Set(parameter, answer)
		default:
			form.Set(parameter, strings.TrimPrefix(form.Get(parameter)+","+subject+"="+answer, ","))
		}
		form.Del(name)
	}
}

// TieToFile makes the form's settings and answers apply to one file only. If a refused form is sent again with another file, it clears the
// answers and the unchanged settings. Clearing a setting returns an error, since the person may have meant it for both files. The file's
// hash also joins the form's idempotency key, so another file in the same form is another request.
func (v *Visit) TieToFile(files map[string]chosenFile, settings ...string) (err error) {
	form, file := v.Request().PostForm, files[FileField]
	if file.Content == nil {
		return nil
	}
	sent := Values(FileField, audit.ContentHash(file.Content))
	earlier, _ := url.ParseQuery(form.Get(sentField)) // a field that is damaged names no file
	if earlier.Has(FileField) && earlier.Get(FileField) != sent.Get(FileField) {
		maps.DeleteFunc(form, func(name string, _ []string) bool { return strings.HasPrefix(name, answerPrefix) })
		for _, name := range settings {
			if earlier.Has(name) && earlier.Get(name) == form.Get(name) {
				form.Del(name)
				err = op.Errorf(op.InvalidArgument, "this is another file, so the settings for the last one were cleared: give any that this one needs, and send it again")
			}
		}
	}
	FoldAnswers(form)
	for _, name := range settings {
		maps.Copy(sent, Values(name, form.Get(name)))
	}
	form.Set(sentField, sent.Encode())
	return err
}

// RefuseFile notes why a file was refused, and returns its questions, which the page shows in place of a message.
func (v *Visit) RefuseFile(err error) []op.Question {
	v.NoteProblem(err)
	questions := op.AsError(err).Questions
	if len(questions) > 0 {
		// A question is a step on the way, and no failure.
		v.Problem, v.Status = nil, http.StatusOK
	}
	return questions
}

// questionField leaves out a question's last sentence if that only names the argument, which the field stands for.
func questionField(question op.Question) ui.Field {
	text := question.Text
	if at := strings.LastIndex(text, " Give "+string(question.Parameter)); at > 0 {
		text = text[:at]
	}
	return ui.Field{Name: answerPrefix + string(question.Parameter) + "." + question.Subject, Label: text, Full: true}
}

func choiceOptions(choices []op.Choice) []ui.Option {
	options := make([]ui.Option, len(choices))
	for i, choice := range choices {
		options[i] = ui.Option{Value: choice.Value, Label: choice.Label}
	}
	return ui.OrAny("Choose…", options)
}
