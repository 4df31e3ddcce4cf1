"""AWS's list prices, in US dollars for one unit, in us-east-1, with no free tier.

Lambda's GB-second is from https://cloudchipr.com/blog/aws-lambda-pricing (2024), and DynamoDB's
units are from https://airbyte.com/data-engineering-resources/dynamodb-pricing. The other prices
are assumed.
"""

from collections.abc import Mapping

MILLION = 1_000_000
MINUTES_A_MONTH = 730 * 60
_GIGABYTE = 2**30
PRICES = {
    "Lambda": {"gb-seconds": 0.0000133334, "invocations": 0.20 / MILLION},
    "DynamoDB": {"write units": 0.625 / MILLION, "read units": 0.125 / MILLION},
    # A fair queue adds $0.10 to $0.40: https://cloudburn.io/blog/amazon-sqs-pricing (2026).
    "SQS": {"sqs requests": 0.50 / MILLION, "empty polls": 0.40 / MILLION},
    "EventBridge": {"events": 1.00 / MILLION},
    "API Gateway": {"api requests": 3.50 / MILLION},
    "S3": {"s3 writes": 5.00 / MILLION, "s3 reads": 0.40 / MILLION},
    # To take them in, and to keep them for a month.
    "CloudWatch Logs": {"log bytes": (0.50 + 0.03) / _GIGABYTE},
    "A month's storage": {
        "table bytes": 0.25 / _GIGABYTE,
        "backup bytes": 0.20 / _GIGABYTE,
        "s3 bytes": 0.023 / _GIGABYTE,
    },
    "CloudWatch": {"watched metrics": 0.10, "custom metrics": 0.30, "dashboards": 3.00},
}


def dollars_for(units: Mapping[str, float], times: float = 1) -> dict[str, float]:
    """What each service charges for using these units so many times."""
    return {
        service: times * sum(units.get(unit, 0) * price for unit, price in prices.items())
        for service, prices in PRICES.items()
    }
