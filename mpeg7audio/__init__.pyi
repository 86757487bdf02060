from .description.description import Description as Description
from .description.description import Segment as Segment
from .description.series import Series as Series
from .document.reading.reader import read as read
from .errors import InputError as InputError
from .errors import Mpeg7AudioError as Mpeg7AudioError
from .errors import OutputError as OutputError
from .errors import UsageError as UsageError
from .recognition.estimator import SoundClassifier as SoundClassifier
from .recognition.evaluation.trials import evaluate as evaluate
from .recognition.model import Model as Model
from .recognition.model import classify as classify
from .recognition.model import load_model as load_model
from .recognition.training import train as train
from .retrieval.index import Index as Index
from .retrieval.index import search as search
from .retrieval.updating import index as index
from .validation.repair import repair as repair
from .validation.validate import validate as validate
from .verbs.convert import convert as convert
from .verbs.describe import describe as describe
from .verbs.export import export as export
from .verbs.rescale import rescale as rescale
from .verbs.segment import segment as segment
from .verbs.show import show as show

__version__: str
