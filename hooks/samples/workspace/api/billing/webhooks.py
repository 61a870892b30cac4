def on_invoice_paid(event, db):
    with db.transaction():
        if db.remember_event(event.id):
            db.set_plan(event.customer, event.plan)
