"""Everything that draws: charts, playgrounds and the animation player."""
