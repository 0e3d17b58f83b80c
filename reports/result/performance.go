package result

// Checks of StagePath that measure its speed.
const (
	CheckLatency    Check = "latency"
	CheckThroughput Check = "throughput"
)

// Names of their metrics. One with no node is the median of the spec's paths. A node's is that of its best path,
// so that a slow peer does not count against it.
const (
	// MetricConnectMedian and MetricConnectP90 are times of a TCP handshake.
	MetricConnectMedian = "connect-p50"
	MetricConnectP90    = "connect-p90"
	// MetricRequestMedian and MetricRequestP90 are times of a small HTTP request on an open connection.
	MetricRequestMedian = "request-p50"
	MetricRequestP90    = "request-p90"
	// MetricThroughput is that of one TCP connection, from the path's source to its target.
	MetricThroughput = "throughput"
)

// MegabitsPerSecond is the unit of MetricThroughput.
const MegabitsPerSecond Unit = "Mbit/s"

// SlowdownFactor is how many times slower something must be to count as slower.
const SlowdownFactor = 3

// FarSlower tells whether a value of the named metric is worse than the usual one by SlowdownFactor, and by more than noise.
func FarSlower(metric string, value, usual float64) bool {
	// Times below these come from the scheduler of a busy node, or from a controller's resync, and not from the network.
	noiseSeconds := 5.0
	switch metric {
	case MetricThroughput:
		return SlowdownFactor*value <= usual && usual > 0
	case MetricConnectMedian, MetricRequestMedian:
		noiseSeconds = 0.002
	case MetricConnectP90, MetricRequestP90:
		noiseSeconds = 0.020
	}
	return value >= SlowdownFactor*usual && value >= usual+noiseSeconds
}
