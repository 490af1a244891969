#include "sweep/disassembly.hpp"

#include "support/errors.hpp"

using namespace cuvette::detail::sweep;

TEST_CASE("nvdisasm's listing gives each function's instructions, with offsets for labels") {
  const disassembly functions = parse_disassembly(R"(
	.section	.text._Z1av,"ax",@progbits
_Z1av:
.text._Z1av:
        /*0000*/                   BSSY B0, `(.L_x_10) ;
.L_x_1:
        /*0010*/              @!P1 BRA `(.L_x_1) ;
$_Z1av$_Z1gf:
.L_x_10:
        /*1a020*/                  CALL.ABS.NOINC `(vprintf) ;
.text._Z1bv:
        /* a remark */
        /*0000*/                   EXIT ;
)");
  CHECK(functions == disassembly{{"_Z1av",
                                  {{0, "BSSY B0, 0x1a020"},
                                   {0x10, "@!P1 BRA 0x0010"},
                                   {0x1a020, "CALL.ABS.NOINC `(vprintf)"}}},
                                 {"_Z1bv", {{0, "EXIT"}}}});
  CHECK(parse_disassembly("/*/\n/*\n.text.").empty());
}
