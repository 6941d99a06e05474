"""What a report shows beside the diagnosis: messages, a failing call and plots."""
