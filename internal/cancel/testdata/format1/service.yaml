# Every key of a service file in format version 1.
name: gym
description: A gym that does not exist.
notice: This file is for tests.
start_url: https://gym.example/home
origins: [https://api.gym.example]
pages: [/plans]
goal: Cancel the membership.
steps:
  - open: /plans
  - click: Cancel membership
  - {click: No thanks, role: button, nth: 2, optional: true}
  - {select: Reason, values: [Cost]}
  - {type: Comment, text: "No."}
  - tab: 0
  - wait: Are you sure
  - dialog: accept
allow_writes: [POST /survey/*]
checkpoints: [finish]
verify:
  url: /account
  cancelled: [Your membership ends]
  active: [Next billing date]
  errors: [Try again later]
billed_elsewhere: [Billed through]
paused: [Frozen until]
sign_in: [/gate]
