package limit

// What an imported fill and a trial of evolution count for in a team's storage. They are too many to measure one by one.
const (
	FillBytes  = 200
	TrialBytes = 1000
)
