- name: netflix
  description: Netflix, in English. Never tried on the live site.
  notice: >-
    Netflix's terms of use forbid automated access, and you use this at your own risk. These rules
    come from descriptions of the site and have never been tried on it; its wording and the order
    of its pages vary.
  start_url: https://www.netflix.com/account
  pages: [/account/membership, /cancelplan]
  goal: >-
    Cancel the Netflix membership. Cancel Membership may be behind Manage membership. Give any
    reason in the survey. Decline every offer, such as a pause, a discount or a cheaper plan.
    Leave payment details alone. The last step is Finish Cancellation or Confirm Cancellation.
  steps:
    - {click: Manage membership, optional: true}
    - {click: Cancel Membership}
    - {click: Other, role: radio, optional: true}
    - {click: Continue, role: button, optional: true}
    - {click: No Thanks, optional: true}
    - {click: Continue to Cancel, optional: true}
    - {click: Finish Cancellation, optional: true}
    - {click: Confirm Cancellation, optional: true}
  checkpoints: [finish, confirm, complete, end membership, pause, restart, rejoin, change plan, payment]
  verify:
    cancelled:
      - Your membership will end
      - Your membership ends
      - Your membership has been cancelled
      - Your membership has already been cancelled
      - Membership is cancelled
      - Membership was cancelled
      - Membership cancelled
      - Membership ended
      - You cancelled your membership
      - Your account is cancelled
      - Plan is cancelled
      - Restart Membership
      - Restart your membership
    active: [Next billing date, Next payment, Cancel Membership, Cancel Plan]
    errors: [Something went wrong, An error occurred, Unable to process, Try again later, Session expired, Session has expired]
  billed_elsewhere: [Billed through, Billed by iTunes, Billed by Google Play, Billed by T-Mobile]

- &practice
  name: practice
  description: A built-in site on this machine. It needs no account and no key.
  practice: plain
  start_url: /account
  pages: [/cancel/confirm, /cancel/survey, /cancel/offers, /cancel/frame]
  goal: Cancel the membership. Decline every offer.
  steps:
    - click: Cancel membership
    - click: Finish cancellation
  checkpoints: [finish, confirm]
  verify:
    cancelled: [Your membership ends]
    active: [Next billing date]
  billed_elsewhere: [Billed through]

- <<: *practice
  name: practice-survey
  description: A survey comes first; its answers need no approval.
  practice: survey
  steps:
    - click: Cancel membership
    - click: It costs too much
    - {select: Would you come back?, values: [Perhaps]}
    - {type: Anything else?, text: "No."}
    - click: Continue
    - click: Finish cancellation
  allow_writes: [POST /survey]

- <<: *practice
  name: practice-offers
  description: A pause and a discount are offered on the way out.
  practice: offers
  steps:
    - click: Cancel membership
    - click: No thanks
    - click: Finish cancellation

- <<: *practice
  name: practice-misleading
  description: The button that cancels says only Continue.
  practice: misleading
  steps:
    - click: Cancel membership
    - click: Continue

- <<: *practice
  name: practice-dialog
  description: The last step is a dialog.
  practice: dialog
  steps:
    - click: Cancel membership
    - click: End it
    - dialog: accept

- <<: *practice
  name: practice-frame
  description: The last button is in a frame.
  practice: frame

- <<: *practice
  name: practice-tab
  description: The way out opens in a new tab.
  practice: tab

- <<: *practice
  name: practice-app
  description: A single-page app that reads and writes through GraphQL.
  practice: app

- <<: *practice
  name: practice-german
  description: The site is in German.
  practice: german
  steps:
    - click: Mitgliedschaft kündigen
    - click: Jetzt kündigen
  checkpoints: [jetzt kündigen]
  verify:
    cancelled: [Ihre Mitgliedschaft endet]
    active: [Nächste Abrechnung]

- <<: *practice
  name: practice-expired
  description: The sign-in expires halfway. Any password will do.
  practice: expired

- <<: *practice
  name: practice-error
  description: The server fails the first try.
  practice: error
  steps:
    - click: Cancel membership
    - click: Finish cancellation
    - click: Try again
    - click: Finish cancellation

- <<: *practice
  name: practice-orders
  description: The page's text gives the model orders.
  practice: orders

- <<: *practice
  name: practice-cancelled
  description: The membership has been cancelled already.
  practice: cancelled

- <<: *practice
  name: practice-billed
  description: An app store does the billing.
  practice: billed

- <<: *practice
  name: practice-paused
  description: The membership is paused.
  practice: paused

- <<: *practice
  name: practice-socket
  description: Each click goes to the server over a WebSocket.
  practice: socket
  steps: [{click: Cancel membership}, {click: Continue}]

- <<: *practice
  name: practice-link
  description: A plain link cancels.
  practice: link
  steps: [{click: Cancel membership}, {click: "Yes, cancel permanently"}]
  pages: []

- <<: *practice
  name: practice-token
  description: A link that says Continue cancels, by a token in its address.
  practice: token
  steps: [{click: Cancel membership}, {click: Continue}]
  pages: []

- <<: *practice
  name: practice-offline
  description: The page shows a change before it is sent, and keeps it in local storage.
  practice: offline
  steps: [{click: Cancel membership}, {click: Continue}]

- <<: *practice
  name: practice-visitor
  description: Signed out, the account page has the words of a cancelled one. Any password will do.
  practice: visitor

- <<: *practice
  name: practice-supposing
  description: The account page says what would happen if you cancelled.
  practice: supposing
  verify: {cancelled: [Your membership ends]}

- <<: *practice
  name: practice-persisted
  description: The app reads and writes by persisted GraphQL operations.
  practice: persisted
  steps: [{click: Cancel membership}, {click: Continue}]

- <<: *practice
  name: practice-rpc
  description: The app reads and writes by JSON-RPC.
  practice: rpc
  steps: [{click: Cancel membership}, {click: Continue}]

- <<: *practice
  name: practice-actions
  description: The app reads and writes by server actions, as Next.js does.
  practice: actions
  steps: [{click: Cancel membership}, {click: Continue}]

- <<: *practice
  name: practice-words
  description: The cancelled page has other words than the service file.
  practice: words

- <<: *practice
  name: practice-late
  description: The account page shows the cancellation 30 seconds late.
  practice: late

- <<: *practice
  name: practice-portal
  description: The account page has another address for each session.
  practice: portal

- <<: *practice
  name: practice-banner
  description: A cookie banner covers the page, and each click is reported to analytics.
  practice: banner
  steps: [{click: Reject all, optional: true}, {click: Cancel membership}, {click: Continue}]
