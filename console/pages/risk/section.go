// Package risk is the Risk section of the console: the brakes on an order, from the check before it to the policy that holds it.
package risk

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Risk",
	Icon:  "M8 1.5l5.5 2v4c0 3.5-2.5 5.8-5.5 7-3-1.2-5.5-3.5-5.5-7v-4zM5.7 7.8l1.7 1.7 3-3.2",
	Tabs: []web.Tab{
		{Title: "Room", Keywords: "limits halts", Routes: []web.Route{
			web.Get("/risk", showRoom),
			web.Post("/halts", raiseHalt).AdmittedBy(urgentMember),
			web.Post("/halts/some", raiseHalt).AdmittedBy(urgentMember),
			web.Post("/halts/lift", liftHalt),
		}},
		{Title: "Check", Routes: []web.Route{
			web.Get("/check", showCheck),
			web.Post("/check", check),
			web.Get("/check/view", showRecordedCheck),
		}},
		{Title: "Inbox", Routes: []web.Route{
			web.Get("/inbox", showInbox),
			web.Get("/inbox/view", showIntent),
			web.Post("/inbox/preflight", recheckIntent),
			web.Post("/inbox/cooldown", startIntentCooldown),
			web.Post("/inbox/confirm", confirmIntent),
			web.Post("/inbox/abandon", abandonIntent),
		}},
		{Title: "Orders", Routes: []web.Route{
			web.Get("/orders", showOrders),
			web.Get("/orders/view", showOrder),
			web.Post("/orders/approve", decideOrder(order.Approve)),
			web.Post("/orders/reject", decideOrder(order.Reject)),
			web.Post("/orders/release", decideOrder(order.Release)),
		}},
		{Title: "Pause", Routes: []web.Route{
			web.Get("/pause", showPause),
			web.Post("/pause", sayToPause),
			web.Post("/pause/clear", web.OnlyIf(pause.Capture, clearPause)),
		}},
		{Title: "Policy", Routes: []web.Route{
			web.Get("/policy", showPolicy),
			web.Post("/policy", setPolicy),
			web.Get("/presets", showPolicy),
		}},
		{Title: "Plans", Routes: []web.Route{
			web.Get("/plans", showPlans),
			web.Get("/plans/new", web.OnlyIf(plan.Create, showNewPlan)),
			web.Post("/plans/new", createPlan),
			web.Post("/plans/cancel", cancelPlan),
		}},
	},
}
