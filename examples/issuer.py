"""A gift-card issuer for Legato, as docs/outside-issuers.md describes one. Its cards are in memory, so it is for tests.

Usage: ISSUER_TOKEN=... issuer.py PORT NUMBER:PIN:MINOR_UNITS:CURRENCY...

It needs the stubs, which this writes to the current folder:

    python3 -m grpc_tools.protoc -I PROTO --python_out=. --grpc_python_out=. legato/issuer/v1/issuer_service.proto
"""

import hmac
import os
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Callable

import grpc
from legato.issuer.v1 import issuer_service_pb2 as pb
from legato.issuer.v1 import issuer_service_pb2_grpc as rpc

DAY_SECONDS = 86_400
PAGE_SIZE = 500
Context = grpc.ServicerContext


@dataclass
class Account:
    pin: str
    balance: int
    currency: str


def refused(refusal: int) -> pb.Outcome:
    return pb.Outcome(result=pb.RESULT_REFUSED, refusal=refusal)


class Issuer(rpc.IssuerServiceServicer):
    def __init__(self, accounts: dict[str, Account]) -> None:
        self.accounts = accounts
        self.outcomes: dict[str, pb.Outcome] = {}
        self.movements: list[pb.Movement] = []
        # A real issuer has a database transaction here, which stores the money and the key together.
        self.lock = threading.Lock()

    def Describe(self, request: pb.DescribeRequest, context: Context) -> pb.DescribeResponse:
        return pb.DescribeResponse(
            key_retention_seconds=DAY_SECONDS, look_up=True, reversal_seconds=DAY_SECONDS, listing=True, test_mode=True
        )

    def GetBalance(self, request: pb.GetBalanceRequest, context: Context) -> pb.GetBalanceResponse:
        account = self.find(request.card)
        if not account:
            return pb.GetBalanceResponse(state=pb.CARD_STATE_NOT_FOUND)
        balance = pb.Money(minor_units=account.balance, currency=account.currency)
        return pb.GetBalanceResponse(state=pb.CARD_STATE_ACTIVE, balance=balance)

    def Debit(self, request: pb.DebitRequest, context: Context) -> pb.DebitResponse:
        def debit(account: Account) -> pb.Outcome:
            if request.amount.minor_units > account.balance:
                return refused(pb.REFUSAL_INSUFFICIENT_FUNDS)
            return self.move(account, pb.MOVEMENT_KIND_DEBIT, request)

        return pb.DebitResponse(outcome=self.once(request, debit))

    def Credit(self, request: pb.CreditRequest, context: Context) -> pb.CreditResponse:
        def credit(account: Account) -> pb.Outcome:
            if request.amount.minor_units > self.kept(request.payment_id):
                return refused(pb.REFUSAL_EXCEEDS_DEBIT)
            return self.move(account, pb.MOVEMENT_KIND_CREDIT, request)

        return pb.CreditResponse(outcome=self.once(request, credit))

    def LookUp(self, request: pb.LookUpRequest, context: Context) -> pb.LookUpResponse:
        with self.lock:
            return pb.LookUpResponse(movements=self.of_payment(request.payment_id), complete=True)

    def Reverse(self, request: pb.ReverseRequest, context: Context) -> pb.ReverseResponse:
        debit = request.debit
        with self.lock:
            made = self.of_payment(debit.payment_id)
            if any(movement.key != debit.key for movement in made):
                return pb.ReverseResponse(result=pb.RESULT_REFUSED)
            for movement in made:
                self.accounts[debit.card.number].balance += movement.outcome.amount.minor_units
                self.movements.remove(movement)
            # This also shuts out a debit that has yet to arrive.
            self.outcomes[debit.key] = refused(pb.REFUSAL_UNSPECIFIED)
        return pb.ReverseResponse(result=pb.RESULT_SUCCEEDED)

    def ListMovements(self, request: pb.ListMovementsRequest, context: Context) -> pb.ListMovementsResponse:
        # Pages go by reference, so a reversal between two of them makes none skip a movement.
        with self.lock:
            in_window = [movement for movement in self.movements if request.from_ms <= movement.at_ms < request.to_ms]
        left = [movement for movement in in_window if movement.outcome.reference > request.page_token]
        page = sorted(left, key=lambda movement: movement.outcome.reference)[:PAGE_SIZE]
        token = page[-1].outcome.reference if len(left) > PAGE_SIZE else ""
        return pb.ListMovementsResponse(movements=page, next_page_token=token)

    def find(self, card: pb.Card) -> Account | None:
        account = self.accounts.get(card.number)
        return account if account and hmac.compare_digest(account.pin.encode(), card.pin.encode()) else None

    def once(self, request: pb.DebitRequest | pb.CreditRequest, act: Callable[[Account], pb.Outcome]) -> pb.Outcome:
        """Gives every request under one key the first outcome, be it a refusal."""
        with self.lock:
            if request.key not in self.outcomes:
                account = self.find(request.card)
                if not account:
                    self.outcomes[request.key] = refused(pb.REFUSAL_CARD_NOT_FOUND)
                elif request.amount.currency != account.currency:
                    self.outcomes[request.key] = refused(pb.REFUSAL_WRONG_CURRENCY)
                else:
                    self.outcomes[request.key] = act(account)
            return self.outcomes[request.key]

    def move(self, account: Account, kind: int, request: pb.DebitRequest | pb.CreditRequest) -> pb.Outcome:
        account.balance += request.amount.minor_units * (-1 if kind == pb.MOVEMENT_KIND_DEBIT else 1)
        outcome = pb.Outcome(result=pb.RESULT_SUCCEEDED, reference=str(uuid.uuid4()), amount=request.amount)
        at_ms = int(time.time() * 1000)
        self.movements.append(
            pb.Movement(kind=kind, key=request.key, payment_id=request.payment_id, outcome=outcome, at_ms=at_ms)
        )
        return outcome

    def of_payment(self, payment_id: str) -> list[pb.Movement]:
        return [movement for movement in self.movements if movement.payment_id == payment_id]

    def kept(self, payment_id: str) -> int:
        """What was debited, less what has been credited."""
        return sum(
            movement.outcome.amount.minor_units * (1 if movement.kind == pb.MOVEMENT_KIND_DEBIT else -1)
            for movement in self.of_payment(payment_id)
        )


class RequireToken(grpc.ServerInterceptor):
    def intercept_service(self, proceed: Callable, call: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler:
        given = dict(call.invocation_metadata).get("authorization", "")
        if hmac.compare_digest(given.encode(), f"Bearer {os.environ['ISSUER_TOKEN']}".encode()):
            return proceed(call)
        return grpc.unary_unary_rpc_method_handler(lambda _, context: context.abort(grpc.StatusCode.UNAUTHENTICATED, ""))


def serve(kind: type[Issuer], port: str, *cards: str) -> None:
    fields = [card.split(":") for card in cards]
    issuer = kind({number: Account(pin, int(balance), currency) for number, pin, balance, currency in fields})
    server = grpc.server(ThreadPoolExecutor(), interceptors=[RequireToken()])
    rpc.add_IssuerServiceServicer_to_server(issuer, server)
    # Anywhere but on loopback, use add_secure_port.
    bound = server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    print(f"Serving at http://127.0.0.1:{bound}", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    serve(Issuer, *sys.argv[1:])
