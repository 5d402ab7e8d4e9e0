mod vkd3d;
