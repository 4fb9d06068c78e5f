from .database.connection import Database as Database
from .database.connection import connect as connect
from .database.scope import Team as Team
from .errors import BadInput as BadInput
from .errors import CommunityMemoryError as CommunityMemoryError
from .errors import Forbidden as Forbidden
from .errors import NotFound as NotFound
from .errors import Unavailable as Unavailable
