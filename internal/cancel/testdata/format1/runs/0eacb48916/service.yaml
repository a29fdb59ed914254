name: "practice-misleading"
description: "The button that cancels says only Continue."
practice: "misleading"
start_url: /account
goal: "Cancel the membership. Decline every offer."
steps:
  - click: "Cancel membership"
  - click: "Continue"
checkpoints:
  - "finish"
  - "confirm"
verify:
  cancelled:
    - "Your membership ends"
  active:
    - "Next billing date"
billed_elsewhere:
  - "Billed through"
