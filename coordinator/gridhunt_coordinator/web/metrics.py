"""/metrics, for Prometheus."""

from fastapi import APIRouter

from gridhunt_coordinator.local_client import LocalClient


def metrics_routes(client: LocalClient) -> APIRouter:
    return APIRouter()
