"""The machines of `sklearn.svm`, with the same parameters and attributes."""

from swarmsvm.svm._classifiers import SVC, NuSVC
from swarmsvm.svm._one_class import OneClassSVM
from swarmsvm.svm._regressors import SVR, NuSVR

__all__ = ["SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM"]
