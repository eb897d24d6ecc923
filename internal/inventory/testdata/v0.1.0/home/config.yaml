version: 1
network: local
refresh: {wait: 4s}
audit: {daily_batches: 100}
