"""One module for each public function. Only here are the packages joined."""
