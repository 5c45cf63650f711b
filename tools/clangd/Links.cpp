// Links each warning to its check's page. clangd would link to LLVM's site,
// which has no such page.
#include "driver/Paths.h"
#include "report/Text.h"
#include "llvm/Support/FileSystem.h"

namespace json = llvm::json;
using namespace clang::nntidy;

struct Published;

json::Value realToJson(const Published &All) asm("__real_" NNTIDY_TO_JSON);
json::Value toJson(const Published &All) asm("__wrap_" NNTIDY_TO_JSON);

static void link(json::Object &Warning) {
  const llvm::StringRef Check = Warning.getString("code").value_or("");
  if (!Check.starts_with("torch-"))
    return;
  const std::string Page =
      (driver::ownPrefix() + "/share/nntidy/checks/" + Check + ".md").str();
  if (llvm::sys::fs::exists(Page))
    Warning["codeDescription"] = json::Object{{"href", report::uriOf(Page)}};
  else
    Warning.erase("codeDescription");
}

json::Value toJson(const Published &All) {
  json::Value Message = realToJson(All);
  if (json::Array *Warnings = Message.getAsObject()->getArray("diagnostics"))
    for (json::Value &Each : *Warnings)
      link(*Each.getAsObject());
  return Message;
}
