package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAStartCutOffAtAnyStepEndsWithOnePlanArmed(t *testing.T) {
	replica := pgtest.NewReplica(t)
	plan.NewService(planstore.Store{}).Register(replica.Runner)
	s := &seeder{runner: replica.Runner}
	for made := range len(syntheticPlans) + 1 {
		owner := replica.NewDesk(t).Owner
		for _, synthetic := range syntheticPlans[:made] {
			_, err := plan.Create.Call(t.Context(), s.runner, owner, synthetic)
			require.NoError(t, err)
		}
		for range 2 {
			require.NoError(t, s.addPlans(t.Context(), owner))
		}
		listing, err := plan.List.Call(t.Context(), s.runner, owner, plan.ListInput{})
		require.NoError(t, err)
		require.Len(t, listing.Plans, 2)
		assert.ElementsMatch(t, []plan.Status{plan.Active, plan.Triggered}, []plan.Status{listing.Plans[0].Status, listing.Plans[1].Status}, made)
	}
}
