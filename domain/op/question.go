package op

// Parameter names the argument that answers a question.
type Parameter string

// Question is something that a file leaves open, and that must not be guessed.
type Question struct {
	Parameter Parameter `json:"parameter" doc:"The argument that answers it."`
	Subject   string    `json:"subject,omitempty" doc:"If present, answer with SUBJECT=VALUE, and join several answers with commas."`
	Text      string    `json:"text"`
	Choices   []Choice  `json:"choices,omitempty" doc:"Absent when the answer is free."`
}

// Choice is one possible answer.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
}
