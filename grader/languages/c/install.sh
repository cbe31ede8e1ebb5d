need gcc gcc libc6-dev
