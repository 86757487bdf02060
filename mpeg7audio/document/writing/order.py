"""The order of children in those of the standard's types to which the writer may add one."""

from collections import defaultdict

from mpeg7audio.document.tree import FIELD_TAGS

_ANY_SEGMENT = """
    Header MediaLocator|MediaInformation|MediaInformationRef StructuralUnit
    CreationInformation|CreationInformationRef UsageInformation|UsageInformationRef
    TextAnnotation Semantic|SemanticRef MatchingHint PointOfView Relation
"""
_DECOMPOSITIONS = (
    "TemporalDecomposition|MediaSourceDecomposition|"
    "SpatialDecomposition|SpatioTemporalDecomposition"
)

# Names that are joined by a bar may stand in any order. Each list starts at the first child that
# the writer adds.
ORDERS = {
    "Mpeg7": "DescriptionMetadata Description|DescriptionUnit",
    "DescriptionMetadata": """
        Comment PublicIdentifier PrivateIdentifier Creator CreationLocation CreationTime
        Instrument Rights Package
        """,
    "CreationTool": "Tool Setting",
    "Segment": f"""
        {_ANY_SEGMENT}
        MediaTime|TemporalMask
        AudioDescriptor|AudioDescriptionScheme|VisualDescriptor|VisualDescriptionScheme|VisualTimeSeriesDescriptor
        MultipleView Mosaic
        {_DECOMPOSITIONS}
        """,
    "StillRegion": f"""
        {_ANY_SEGMENT} SpatialMask|SpatialLocator
        MediaTimePoint|MediaRelTimePoint|MediaRelIncrTimePoint
        VisualDescriptor|VisualDescriptionScheme|GridLayoutDescriptors|IlluminationInvariantColor
        MultipleView SpatialDecomposition Text|WarpingParam
        """,
    "MovingRegion": f"""
        {_ANY_SEGMENT}
        SpatioTemporalMask|SpatioTemporalLocator|VisualSpatioTemporalMask|VisualSpatioTemporalLocator
        AudioMediaTime|AudioTemporalMask GofGopFeature {_DECOMPOSITIONS} Text
        """,
    "EditedVideo": f"""
        {_ANY_SEGMENT} MediaTime|TemporalMask GofGopFeature {_DECOMPOSITIONS}
        AnalyticEditionAreaDecomposition AnalyticEditingTemporalDecomposition|EvolutionType
        """,
    "InkSegment": f"""
        {_ANY_SEGMENT} InkMediaInformation MediaTime
        SceneGraphMask|MediaSpaceMask|OrderedGroupDataSetMask
        HandWritingRecogInformation|HandWritingRecogResult
        """,
    "MediaTime": """
        MediaTimePoint|MediaRelTimePoint|MediaRelIncrTimePoint MediaDuration|MediaIncrDuration
        """,
    "MediaInformation": "MediaIdentification MediaProfile",
    "MediaIdentification": "EntityIdentifier AudioDomain VideoDomain ImageDomain",
    "MediaProfile": "MediaFormat MediaTranscodingHints MediaQuality MediaInstance",
    "MediaLocator": "MediaUri StreamID MediaTime|BytePosition",
    "MediaFormat": """
        Content Medium FileFormat FileSize System Bandwidth BitRate TargetChannelBitRate
        ScalableCoding VisualCoding AudioCoding SceneCodingFormat GraphicsCodingFormat
        OtherCodingFormat
        """,
    "AudioCoding": "Format AudioChannels Sample Emphasis Presentation",
    "CreationInformation": "Header Creation Classification RelatedMaterial",
    "Creation": """
        Title TitleMedia Abstract Creator CreationCoordinates CreationTool CopyrightString
        """,
    "CreationCoordinates": "Location Date",
    "UsageInformation": "Rights FinancialResults Availability UsageRecord",
    "Place": """
        Name NameTerm PlaceDescription Role GeographicPosition AstronomicalBody Region
        AdministrativeUnit PostalAddress|StructuredPostalAddress InternalCoordinates
        """,
    "Creator": "Role Agent|AgentRef",
    "Classification": """
        Genre Subject Purpose Language CaptionLanguage SignLanguage Release Target
        ParentalGuidance MediaReview
        """,
    "TermUse": "Name Definition Term",
    "Time": "TimePoint|RelTimePoint|RelIncrTimePoint Duration|IncrDuration",
    "Series": " ".join(("Scaling", *FIELD_TAGS)),
    "SoundModelStateHistogram": "StateRef|RelativeFrequency SoundModelRef",
    "SoundClassificationModel": "Header SoundModel Parameter",
}


def _later() -> dict[str, frozenset[str]]:
    later: dict[str, set[str]] = defaultdict(set)
    for order in ORDERS.values():
        ranks = [rank.split("|") for rank in order.split()]
        for index, names in enumerate(ranks):
            for name in names:
                later[name].update(*ranks[index + 1 :])
    return {name: frozenset(names) for name, names in later.items() if names}


# For each name, the siblings that must come after it. No two of the types disagree.
LATER = _later()
