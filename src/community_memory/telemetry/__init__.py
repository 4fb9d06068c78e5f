"""Logs, and the durable counters behind the metrics. Neither holds knowledge or keys."""
