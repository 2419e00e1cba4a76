"""Tables drawn from known networks, against which learners are measured (thesis, section 7.3)."""
