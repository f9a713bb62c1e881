"""The reference issuer, with one thing changed. Usage: issuer_variants.py VARIANT PORT CARD..."""

import sys
import uuid

import grpc
from issuer import Issuer, pb, serve


class IgnoresKeys(Issuer):
    def once(self, request, act):
        request.key = str(uuid.uuid4())
        return super().once(request, act)


class CreditsTwice(Issuer):
    def move(self, account, kind, request):
        if kind == pb.MOVEMENT_KIND_CREDIT:
            account.balance += request.amount.minor_units
        return super().move(account, kind, request)


class LosesReplies(Issuer):
    """Acts on every debit and credit. The first reply under a key is an error, and the second is empty."""

    sends = {}

    def spoil(self, request, context, reply):
        self.sends[request.key] = self.sends.get(request.key, 0) + 1
        if self.sends[request.key] == 1:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"Lost the reply for {request.card.number}")
        return type(reply)() if self.sends[request.key] == 2 else reply

    def Debit(self, request, context):
        return self.spoil(request, context, super().Debit(request, context))

    def Credit(self, request, context):
        return self.spoil(request, context, super().Credit(request, context))


class Live(Issuer):
    def Describe(self, request, context):
        reply = super().Describe(request, context)
        reply.test_mode = False
        return reply


serve(globals()[sys.argv[1]], *sys.argv[2:])
