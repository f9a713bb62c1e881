"""Pays 100.00 EUR with a gift card and a card. Usage: checkout.py ORDER GIFT_CARD_NUMBER PIN

It needs the stubs, which this writes to the current folder:

    python3 -m grpc_tools.protoc -I PROTO --python_out=. --grpc_python_out=. PROTO/legato/session/v1/*.proto
"""

import os
import sys

import grpc
from legato.session.v1 import session_pb2, session_service_pb2, session_service_pb2_grpc


def main(order: str, number: str, pin: str) -> None:
    metadata = [("authorization", f"Bearer {os.environ['LEGATO_API_KEY']}")]
    request = session_service_pb2.PayRequest(
        # After UNAVAILABLE or DEADLINE_EXCEEDED, send the same request again: the key keeps it to one payment.
        idempotency_key=f"checkout-{order}",
        order_reference=order,
        amount=session_pb2.Money(minor_units=10_000, currency="EUR"),
        gift_cards=[session_service_pb2.GiftCard(provider="square", number=number, pin=pin)],
        psp=session_service_pb2.Psp(provider="stripe", payment_method="pm_card_visa"),
    )
    # Anywhere but on loopback, use grpc.secure_channel.
    with grpc.insecure_channel(os.environ.get("LEGATO_ADDRESS", "127.0.0.1:7400")) as channel:
        legato = session_service_pb2_grpc.SessionServiceStub(channel)
        session = legato.Pay(request, metadata=metadata, timeout=30).session
        waiting = session_service_pb2.AwaitSessionRequest(session_id=session.id)
        session = legato.AwaitSession(waiting, metadata=metadata, timeout=70).session

    if session.status == session_pb2.SESSION_STATUS_COMPLETED:
        print(f"Paid {order}")
    else:
        print(f"Next: {session_pb2.NextAction.Name(session.next_action)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
