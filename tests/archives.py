"""A PACS on the loopback interface that can be made to misbehave."""

from contextlib import contextmanager

from pynetdicom import AE, AllStoragePresentationContexts, QueryRetrievePresentationContexts, evt
from pynetdicom.sop_class import Verification

from glinet_desktop.export.unit import PacsSettings, Unit, write_unit


class Archive:
    def __init__(self, held=()):
        self.held, self.stored = list(held), {}
        self.refuses = self.breaks_off_at = None
        """The modality of an object."""

    @contextmanager
    def serving(self, context=None, **settings):
        """As the unit's PACS."""
        entity = AE("ARCHIVE")
        entity.require_called_aet = True
        entity.supported_contexts = QueryRetrievePresentationContexts
        entity.add_supported_context(Verification)
        for storage in AllStoragePresentationContexts:
            entity.add_supported_context(storage.abstract_syntax, scu_role=True, scp_role=True)
        handlers = [(evt.EVT_C_STORE, self._store), (evt.EVT_C_FIND, self._find), (evt.EVT_C_GET, self._get)]
        server = entity.start_server(("127.0.0.1", 0), block=False, ssl_context=context, evt_handlers=handlers)
        self.port = server.server_address[1]
        write_unit(Unit(pacs=PacsSettings(**{"host": "127.0.0.1", "port": self.port, "title": "ARCHIVE"} | settings)))
        try:
            yield self
        finally:
            entity.shutdown()

    def _store(self, event):
        if event.dataset.Modality == self.breaks_off_at:
            event.assoc.abort()
        if event.dataset.Modality in (self.refuses, self.breaks_off_at):
            return 0xA700
        self.stored[event.dataset.SOPInstanceUID] = event.dataset
        event.dataset.file_meta = event.file_meta
        return 0

    def _find(self, event):
        yield 0xFF00, self.held[0][:0x00280000]  # all before its pixels

    def _get(self, event):
        yield len(self.held)
        for dataset in self.held:
            if dataset.Modality == self.breaks_off_at:
                event.assoc.abort()
                return
            yield 0xFF00, dataset
