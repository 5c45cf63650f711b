// Prints the layers of models, with their shapes and parameters.
#pragma once

#include "facts/summary/Summary.h"

namespace clang::nntidy::report {

void printShapesAsText(ArrayRef<facts::Summary> Models, raw_ostream &Out);
void printShapesAsMermaid(ArrayRef<facts::Summary> Models, raw_ostream &Out);
void printShapesAsJson(ArrayRef<facts::Summary> Models, raw_ostream &Out);

} // namespace clang::nntidy::report
