package postgres

import (
	"context"

	"gorm.io/gorm"
)

// Tx lets tests run SQL of their own as the application.
func Tx(ctx context.Context) *gorm.DB { return tx(ctx) }
