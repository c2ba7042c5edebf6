"""Model files, which C++ and the command line also read, and LIBSVM's."""

from swarmsvm.storage._files import export_libsvm, load, save
from swarmsvm.storage._stored_model import StoredModel

__all__ = ["StoredModel", "export_libsvm", "load", "save"]
