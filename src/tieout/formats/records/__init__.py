"""Formats made of line and block records. Each reader is imported when a file first needs it."""

from tieout.formats.base import Format, deferred
from tieout.formats.records import sniff


def _format(
    name: str,
    record: str,
    suffixes: str,
    read: str,
    sniffer: sniff.Sniffer | None = None,
    *,
    validate: str = "",
    key: str = "",
    filenames: tuple[str, ...] = (),
) -> Format:
    return Format(
        name,
        "records",
        record,
        key,
        suffixes=tuple(suffixes.split()),
        filenames=filenames,
        sniff=sniffer,
        read=deferred(__name__, read),
        validate=deferred(__name__, validate) if validate else None,
    )


_ZONE_NAMES = tuple(f"db.*.{domain}" for domain in ("arpa", "com", "edu", "net", "org"))

FORMATS: tuple[Format, ...] = (
    _format("adif", "QSO", ".adi .adif", "adif.read", sniff.adif, validate="adif.validate"),
    _format("beancount", "transaction", ".beancount .bean", "ledger.read", validate="ledger.validate"),
    _format("bibtex", "entry", ".bib", "bibtex.read", sniff.bibtex, key="citation key"),
    _format("cif", "row", ".cif .mmcif", "cif.read", sniff.cif, validate="cif.validate"),
    _format("conllu", "sentence", ".conllu", "conllu.read", sniff.conllu, validate="conllu.validate", key="sent_id"),
    _format("edifact", "message", ".edi", "edi.read_edifact", sniff.edifact, validate="edi.validate", key="UNH01"),
    _format("email", "message", ".eml .mbox", "mail.read", sniff.email, key="Message-ID"),
    _format("fasta", "sequence", ".fasta .fa .faa .fna .ffn", "fasta.read", sniff.fasta, key="identifier"),
    _format("file-tree", "entry", "", "listing.read_tree", sniff.file_tree),
    _format("gedcom", "person", ".ged", "gedcom.read", sniff.gedcom, validate="gedcom.validate", key="@id@"),
    _format("icalendar", "event", ".ics .ical .ifb", "ical.read", sniff.icalendar, key="UID"),
    _format(
        "ledger", "transaction", ".ledger .journal .hledger", "ledger.read", sniff.ledger, validate="ledger.validate"
    ),
    _format("ls", "entry", "", "listing.read_ls", sniff.ls, key="path"),
    _format("m3u", "track", ".m3u .m3u8", "m3u.read", sniff.m3u),
    _format("marc", "record", ".mrk", "marc.read", sniff.marc, key="control number"),
    _format("metar", "report", ".metar .taf", "metar.read", sniff.metar, key="station and time"),
    _format("mtl", "material", ".mtl", "wavefront.read_mtl", key="name"),
    _format("notam", "notice", ".notam", "notam.read", sniff.notam, key="number"),
    _format("obj", "group", ".obj", "wavefront.read_obj", validate="wavefront.validate_obj", key="name"),
    _format("pdb", "atom", ".pdb", "pdb.read", sniff.pdb),
    _format("pgn", "game", ".pgn", "pgn.read", sniff.pgn),
    _format("po", "entry", ".po .pot", "po.read", validate="po.validate", key="msgctxt and msgid"),
    _format("sdf", "molecule", ".sdf .sd .mol", "sdf.read", sniff.sdf, validate="sdf.validate"),
    _format("srt", "cue", ".srt", "subtitles.read", sniff.srt, validate="subtitles.validate"),
    _format("tle", "satellite", ".tle .3le", "tle.read", sniff.tle, validate="tle.validate", key="catalog number"),
    _format("vcard", "contact", ".vcf .vcard", "ical.read", sniff.vcard, key="UID"),
    _format("webvtt", "cue", ".vtt", "subtitles.read", sniff.webvtt, validate="subtitles.validate"),
    _format("x12", "message", ".x12", "edi.read_x12", sniff.x12, validate="edi.validate", key="ST02"),
    _format("zone", "record", ".zone", "zone.read", sniff.zone, filenames=_ZONE_NAMES),
)
