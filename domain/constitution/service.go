// Package constitution keeps what a team learnt in building strategies, so that
// nobody tries again what already failed: lessons, the bans that follow from
// them, and every attempt. Agents read it before they write code, and their
// code is scanned against it afterwards.
package constitution

import (
	"github.com/ballast-desk/ballast/domain/op"
)

// Service runs the package's operations.
type Service struct {
	store     Store
	rulebooks *rulebooks
}

// NewService returns the service.
func NewService(store Store) *Service { return &Service{store: store, rulebooks: newRulebooks()} }

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, GetContext, s.getContext)
	op.Handle(r, ScanCode, s.scanCode)
	op.Handle(r, AddLesson, s.addLesson)
	op.Handle(r, AddFromDiagnosis, s.addFromDiagnosis)
	op.Handle(r, ListLessons, s.listLessons)
	op.Handle(r, GetLesson, s.getLesson)
	op.Handle(r, Supersede, s.supersede)
	op.Handle(r, ListBans, s.listBans)
	op.Handle(r, LiftBan, s.liftBan)
	op.Handle(r, RecordIteration, s.recordIteration)
	op.Handle(r, ListIterations, s.listIterations)
	op.Handle(r, ImportLessons, s.importLessons)
	op.Handle(r, ImportBans, s.importBans)
	op.Handle(r, ExportLessons, s.exportLessons)
	op.Handle(r, ExportBans, s.exportBans)
}
