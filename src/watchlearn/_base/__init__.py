"""What every layer uses: errors, notices, progress, whole-file writes and the kernel decorator."""
