"""Results, reports and exports."""
