// Random operations on trees that allocate.
#include "model.hpp"

namespace test {

TEST_F(Property, PointersOverBitmasked) {
  compare_with_model<P<>, P<2, 2, 2>, B<8, 8, 8>>(sp::Box<3>{{-13, -9, -4}, {9, 10, 19}}, {1, 1, 1});
  compare_with_model<P<>, P<2, 2, 2>, B<8, 8, 8>>(sp::Box<3>{{0, -9, -8}, {16, 10, 8}}, {1, 1, 1},
                                                  sp::periodic(true, false, true));
  compare_with_model<P<>, P<2, 2, 2>, B<8, 8, 8>>(sp::Box<3>{{0, 7, -8}, {11, 8, 8}}, {1, 1, 1},
                                                  sp::periodic(true, true, true));
}
TEST_F(Property, HashOverOddColumnMajor) {
  compare_with_model<sp::Hash<>, sp::ColumnMajor<P<3, 2>>, sp::ColumnMajor<B<5, 3>>>(sp::Box<2>{{-40, -31}, {23, 30}},
                                                                                     {1, 1});
  compare_with_model<sp::Hash<>, sp::ColumnMajor<P<3, 2>>, sp::ColumnMajor<B<5, 3>>>(sp::Box<2>{{-10, -1}, {20, 1}},
                                                                                     {1, 1}, sp::periodic(true, true));
}
TEST_F(Property, DenseLevelsBelowAPointer) {
  compare_with_model<P<>, D<2, 3>, D<4, 2>>(sp::Box<2>{{-19, -7}, {30, 21}}, {8, 6});
  compare_with_model<P<>, D<2, 3>, D<4, 2>>(sp::Box<2>{{-19, -6}, {30, 20}}, {8, 6}, sp::periodic(true, true));
}
TEST_F(Property, APointerAsTheLeaf) { compare_with_model<B<>, D<3>, P<70>>(sp::Box<1>{-500, 333}, 1); }
TEST_F(Property, FourDimensions) {
  compare_with_model<sp::Hash<>, B<2, 1, 2, 2>, D<2, 2, 1, 3>>(sp::Box<4>{{-5, -3, -4, -7}, {4, 3, 3, 5}},
                                                               {2, 2, 1, 3});
}

}  // namespace test
