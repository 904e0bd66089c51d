"""What one page shows of walls: a notice that stands in the story's place, or a story that breaks off at one."""
