# left by init
