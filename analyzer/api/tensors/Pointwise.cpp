// Operations that keep their operand's shape, or broadcast several.
#include "api/tensors/Rules.h"

#include "api/tensors/Dtypes.h"

namespace clang::nntidy::api::rules {

void unchanged(Application &Use) {
  const Dtype Element = Use.tensor(0).Type.Element;
  Use.yield(Use.shape(), isFloating(Element) && !Use.Name.starts_with("is") &&
                                 Use.Name != "logical_not"
                             ? Element
                             : Dtype::Unknown);
}

void broadcast(Application &Use) {
  const SmallVector<Operand *, 4> All = Use.tensors();
  Dims Shape = Use.shape();
  for (size_t Next = 1; Next < All.size(); ++Next)
    Shape = Use.broadcast(Shape, All[Next]->Type.Shape, All[0], All[Next]);
  Use.yield(Shape);
}

void divide(Application &Use) {
  broadcast(Use);
  if (!Use.find("rounding_mode"))
    Use.Results.front().Element = resultDtype(DtypeRule::Fractional, Use);
}

void where(Application &Use) {
  const Operand *Then = Use.find("self"), *Else = Use.find("other");
  if (!Then || !Else)
    return;
  broadcast(Use);
  if (const Operand *Condition = Use.tensor("condition"))
    Use.needDtype(*Condition, {Dtype::Bool, Dtype::Byte});
  Use.Results.front().Element = promoted({Then, Else}, Use.Around.DefaultDtype);
  Use.Column = Use.Row = nullptr;
}

void maskedFill(Application &Use) {
  Use.needDtype(Use.tensor(1), {Dtype::Bool, Dtype::Byte});
  broadcast(Use);
  Use.Column = Use.Row = nullptr;
}

void alongAxis(Application &Use) {
  Use.axis(Use.tensor(0), Use.integer("dim"));
  Use.yield(Use.shape());
}

} // namespace clang::nntidy::api::rules
