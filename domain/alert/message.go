package alert

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Message is what one request or one mail says. It is also the body of a webhook.
type Message struct {
	ID        string    `json:"-"`
	Type      Type      `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	// Data has the alert's figures, and its id, team, book, text and url.
	Data map[string]json.RawMessage `json:"data"`

	// Title and URL hold no user's text, so they are safe in a header. Text may.
	Title string `json:"-"`
	Text  string `json:"-"`
	URL   string `json:"-"`
}

func (s *Service) single(slug string, a Alert) Message {
	m := Message{
		ID: a.ID, Type: a.Type, Timestamp: a.At,
		Title: a.Type.Title() + " (Ballast, " + slug + ")", Text: a.Text, URL: s.PublicURL + "/t/" + slug + a.Path,
	}
	if json.Unmarshal(a.Figures, &m.Data) != nil || m.Data == nil {
		m.Data = map[string]json.RawMessage{}
	}
	for key, value := range map[string]string{"id": a.ID, "team": slug, "book": a.Book, "text": a.Text, "url": m.URL} {
		if value != "" {
			m.Data[key] = figures(value)
		}
	}
	return m
}

// stormLine is the length of each type's line in a combined message. It keeps that message within the smallest size limit of any service.
const stormLine = 160

// message folds several deliveries into one that counts them. It quotes the last of each type, so that a flood of one cannot hide another.
// Those keep their order, since a halt and then a lift means the opposite of a lift and then a halt.
func (s *Service) message(slug string, c Channel, deliveries []Delivery) Message {
	if len(deliveries) == 1 {
		return s.single(slug, deliveries[0].Alert)
	}
	storm := struct {
		Count  int       `json:"count"`
		Alerts []Message `json:"alerts,omitempty"`
	}{Count: len(deliveries)}
	counts, last := map[Type]int{}, map[Type]int{}
	for i, d := range deliveries {
		counts[d.Type]++
		if last[d.Type] = i; c.Kind == Webhook {
			storm.Alerts = append(storm.Alerts, s.single(slug, d.Alert))
		}
	}
	first := deliveries[0]
	lines := []string{fmt.Sprintf("%d alerts since %s. The last of each type:", len(deliveries), minute(first.At))}
	for i, d := range deliveries {
		switch others := counts[d.Type] - 1; {
		case last[d.Type] != i:
		case others == 0:
			lines = append(lines, op.Clip(d.Text, stormLine))
		default:
			lines = append(lines, fmt.Sprintf("%s (+%d earlier)", op.Clip(d.Text, stormLine), others))
		}
	}
	return s.single(slug, Alert{
		ID: first.MessageID, Type: Storm, At: deliveries[len(deliveries)-1].At, Text: strings.Join(lines, "\n"), Path: c.logPath(), Figures: figures(storm),
	})
}
