// A team for each block of a grid.
#pragma once

#include <sporos/containers/traversal/active_policy.hpp>
#include <sporos/core/dispatch/team_policy.hpp>

namespace sporos {
namespace detail {

template <class Tree, class Member>
class BlockMember : public Member {
  using Point = Coord<Tree::rank>;
  static constexpr int block_level = Topology<Tree>::block_level;

 public:
  SPOROS_INLINE BlockMember(const Member& member, const Topology<Tree>& tree, const ListEntry& block)
      : Member(member), tree_(&tree), origin_(to_rank<Tree::rank>(block.origin)), node_(block.node) {}

  // The whole block, which may reach outside the domain.
  SPOROS_INLINE Box<Tree::rank> box() const { return {origin_, origin_ + Level<Tree, block_level>::Span::extents()}; }

  // As grid.find, and quicker inside the box.
  SPOROS_INLINE Cell<Tree> cell(Point c) const {
    c = tree_->wrap(c);
    return tree_->find_in(
        box().contains(c) ? tree_->template find_brick<block_level + 1>(c, node_) : tree_->find_brick(c), c);
  }
  template <class... I>
    requires CoordParts<Tree::rank, I...>
  SPOROS_INLINE Cell<Tree> cell(I... c) const {
    return cell(Point(c...));
  }

 private:
  const Topology<Tree>* tree_;
  Point origin_;
  uint32_t node_;
};

template <class Tree, class Member>
struct BlockLoop : TeamShape {
  using Arguments = Types<BlockMember<Tree, Member>>;

  const ListEntry* blocks;
  int64_t count;
  TeamRequest request;
  Topology<Tree> tree;

  template <class Visit>
  SPOROS_INLINE void team(const Member& member, const Visit& visit) const {
    visit(0, BlockMember<Tree, Member>(member, tree, blocks[member.league_rank()]));
  }
};

}  // namespace detail

template <class Grid, class... Traits>
class ActiveTeamPolicy
    : public detail::TeamPolicyBase<ActiveTeamPolicy<Grid, Traits...>, typename Grid::execution_space, Traits...> {
  using Base = detail::TeamPolicyBase<ActiveTeamPolicy, typename Grid::execution_space, Traits...>;
  using Tree = typename Grid::tree_type;
  using Member = typename detail::Backend<typename Grid::execution_space>::Member;
  static_assert(detail::common_traits<Traits...> == sizeof...(Traits),
                "after the grid, ActiveTeamPolicy takes LaunchBounds<T, B>, StaticBatchSize<B> and IndexType<I>");
  static_assert(detail::OnGridSpace<Grid, Traits...>, "an ActiveTeamPolicy runs on its grid's space");

 public:
  using member_type = detail::BlockMember<Tree, Member>;

  explicit ActiveTeamPolicy(const Grid& grid, detail::SizeOrAuto team_size = AUTO, detail::SizeOrAuto vector_length = 1)
      : Base(grid.space(), team_size, vector_length), grid_(grid.shared_storage()) {}

  template <class Functor>
  auto loop(std::string_view label) const {
    const detail::List blocks = grid_->snapshot().lists[Tree::shape.block_level()];
    detail::check_range<int, typename Base::index_type>(label, 0, blocks.count);
    return detail::BlockLoop<Tree, Member>{
        {}, blocks.entries, blocks.count, this->request(label), detail::Topology<Tree>(grid_->arrays())};
  }

 private:
  detail::Shared<detail::GridStorage> grid_;
};

template <class Tree, class Space, class... Sizes>
ActiveTeamPolicy(const SparseGrid<Tree, Space>&, Sizes...) -> ActiveTeamPolicy<SparseGrid<Tree, Space>>;

}  // namespace sporos
