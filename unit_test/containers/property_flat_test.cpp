// Random operations on trees that do not allocate, or whose leaves are large.
#include "model.hpp"

namespace test {

TEST_F(Property, ALargeBitmaskedLeaf) { compare_with_model<P<>, B<48, 40>>(sp::Box<2>{{-50, -30}, {20, 45}}, {1, 1}); }
TEST_F(Property, BitmaskedOverDense) {
  compare_with_model<sp::ColumnMajor<B<>>, B<3, 3>, D<2, 5>>(sp::Box<2>{{-20, -20}, {17, 33}}, {2, 5});
}
TEST_F(Property, AllDense) { compare_with_model<D<>, D<4, 4, 4>>(sp::Box<3>{{-5, 1, -6}, {6, 10, 7}}, {0, 0, 0}); }
TEST_F(Property, OneLevel) { compare_with_model<B<3001>>(sp::Box<1>{-1000, 2001}, 1); }

}  // namespace test
