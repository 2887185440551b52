"""Questions about a policy that its cases do not answer: what an edit loosens, and which rules no case guards.

`diff` compares two policies and `mutation` tries a policy without each of its rules. Both go through `comparison`,
which takes each `Edit` that could let an action through, and looks for a witness or for a proof that there is none.
"""
