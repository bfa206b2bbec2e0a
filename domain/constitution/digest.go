package constitution

import "context"

// Digest is the constitution in brief, for another feature to show to a model.
type Digest struct {
	// Lessons stand, and are the most severe first.
	Lessons []Lesson
	// Bans are in force, and are the newest first.
	Bans []string
}

// Digest reads up to limit lessons outside one category, and as many bans, in the caller's open transaction.
func (s *Service) Digest(ctx context.Context, limit int, exceptCategory string) (Digest, error) {
	lessons, err := s.store.Lessons(ctx, LessonFilter{Status: Standing, ExceptCategory: exceptCategory, BySeverity: true, Limit: limit})
	if err != nil {
		return Digest{}, err
	}
	bans, err := s.store.Bans(ctx, BanFilter{Status: InForce, Limit: limit})
	digest := Digest{Lessons: lessons}
	for _, ban := range bans {
		digest.Bans = append(digest.Bans, ban.Pattern)
	}
	return digest, err
}
