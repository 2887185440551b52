"""Questions about a policy that its cases do not answer: what an edit loosens, and which rules no case guards."""
