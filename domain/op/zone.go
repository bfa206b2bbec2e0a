package op

import (
	"errors"
	"sync"
	"time"
)

// zones caches time zones, so that an order need not read a zone file. It holds only valid names, of which there are a few hundred.
var zones sync.Map // name -> *time.Location

// LoadZone finds an IANA time zone. It refuses a blank name and Local, which would differ between replicas.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name == "" || name == "Local" {
		return nil, errors.New("the zone has no name of its own")
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}
