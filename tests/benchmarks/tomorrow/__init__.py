"""Do compiled skills still make the right calls on later days, and is drift called only when something broke?"""
